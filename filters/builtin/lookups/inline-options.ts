import { didYouMean, type Option, parseInteger, toBoolean, TsibleError } from 'tsible/sdk';

/** A lookup's arguments, overridden by the `name=value` words written inside a term. */
export function withInlineOptions<Arguments extends object>(
  args: Arguments,
  options: Readonly<Record<string, Option>>,
  words: Iterable<readonly [string, string]>,
): Arguments {
  const overrides = Array.from(words, ([name, text]) => {
    if (!Object.hasOwn(options, name)) throw new TsibleError(`'${name}' is not a valid option.${didYouMean(name, Object.keys(options))}`);
    const { type } = options[name]!;
    const value = type === 'boolean' ? toBoolean(text) : type === 'integer' ? (parseInteger(text) ?? parseInteger(text, 0)) : text;
    if (value === undefined) throw new TsibleError(`The option '${name}' must be of type ${type}, not '${text}'.`);
    return [name, typeof value === 'bigint' ? Number(value) : value] as const;
  });
  return { ...args, ...Object.fromEntries(overrides) };
}
