import fc from 'fast-check';
import { v5 } from 'uuid';
import { expect, test } from 'vitest';
import { deriveUuid } from '../../../src/session/record/ids.ts';
import { runs } from '../../support/runs.js';

test('a derived id is the version 5 uuid that 0.1.0 made of the same parts', () => {
  const namespace = Buffer.from('7c1e5b0a4f3d4c6e9a52d0c3b8e1f476', 'hex');
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.nat())), (parts) => {
      expect(deriveUuid(...parts)).toBe(v5(Buffer.from(parts.join('\n')), namespace));
    }),
    runs(300),
  );
});
