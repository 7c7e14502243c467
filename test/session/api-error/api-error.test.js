import { describe, expect, test } from 'vitest';
import { readError } from '../../../src/session/api-error/api-error.ts';
import { complaintOf, namesMedia } from '../../../src/session/api-error/media.ts';
import { LIMITS, SUBJECTS, WRAPPINGS } from '../../support/api-errors.js';

describe.each(Object.entries(SUBJECTS))('%s', (subject, messages) => {
  test.each(messages)('%s', (message) => {
    expect(WRAPPINGS.map((wrap) => readError(wrap(message)).subject)).toEqual(WRAPPINGS.map(() => subject));
  });
});

test.each([
  ['API Error: 500 image input is not supported by this build', 'media'],
  ['API Error: 404 No endpoints found that support image input', 'media'],
  ['API Error: 429 The prompt is too long for your tier right now', 'service'],
  ['API Error: 403 This account may not send images', 'service'],
  ['API Error: 503 upstream connect error', 'service'],
  ['API Error: 500 image service unavailable', 'service'],
  ['API Error: 400 Invalid schema for function read_image: array schema missing items', 'gateway'],
  ['API Error: 400 mcp__scans__open_pdf is disabled', 'unstated'],
  ['API Error: 413 status code (no body)', 'request-size'],
  ['API Error: 400 status code (no body)', 'unstated'],
  ['No response requested.', undefined],
])('the status counts in %s', (message, subject) => expect(readError(message).subject).toBe(subject));

test.each(LIMITS)('%s states its limits', (message, limits) => expect(readError(message).limits).toMatchObject(limits));

test.each([
  ['this model does not support image input', 'unsupported', ['image']],
  ['At most 0 image(s) may be provided in one request.', 'unsupported', ['image']],
  ['acme is not a multimodal model', 'unsupported', ['image', 'document']],
  ['PDF input is not supported', 'unsupported', ['document']],
  ['unsupported image format', 'unreadable', ['image']],
  ['Could not process image', 'unreadable', ['image']],
  ['Image does not match the provided media type image/png', 'provable', ['image']],
])('%s is a complaint of the kind %s', (message, complaint, types) => {
  const error = readError(message);
  expect(complaintOf(error)).toBe(complaint);
  expect(['image', 'document'].filter((type) => namesMedia(error, type))).toEqual(types);
});
