/** A text's UTF-8, one byte a character, as a file reads in Latin-1. Offsets in it are offsets in the file. */
export const asBytes = (text: string) => Buffer.from(text).toString('latin1');

export const fromBytes = (bytes: string) => Buffer.from(bytes, 'latin1').toString();

/** As it stands inside a JSON string. */
export const asJsonBytes = (text: string) => asBytes(JSON.stringify(text).slice(1, -1));
