export * from '../values/compare.ts';
export * from '../values/convert.ts';
export * from '../values/literal.ts';
export * from '../values/regex.ts';
export * from '../values/strings.ts';
export * from '../values/text.ts';
