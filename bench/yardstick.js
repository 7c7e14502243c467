// Reads and parses its input, and checks nothing. Every figure is a ratio to this.
import fs from 'node:fs';
import path from 'node:path';

function parse(file) {
  const text = fs.readFileSync(file, 'utf8');
  return file.endsWith('.json') ? JSON.parse(text) : text.split('\n').map((line) => line && JSON.parse(line));
}

const input = process.argv[2];
if (fs.statSync(input).isFile()) parse(input);
else
  for (const name of fs.readdirSync(input, { recursive: true }))
    if (name.endsWith('.jsonl')) parse(path.join(input, name));
