export { groupBy, inRuns, operand } from '../host/files/script.ts';
export { decodeText, encodeText } from '../host/files/text.ts';
export * from './files/attributes.ts';
export * from './files/contents.ts';
export * from './files/modes.ts';
export * from './files/encodings.ts';
export * from './files/text-edits.ts';
