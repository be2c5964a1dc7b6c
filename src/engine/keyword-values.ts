import { ParseError } from '../errors/errors.ts';
import type { Keyword, Keywords } from '../playbook/model.ts';
import { type ArgumentType, coerce } from '../plugins/coerce.ts';
import type { Templar } from '../template/templar.ts';
import { str } from '../values/text.ts';
import { OMIT, type Value } from '../values/value.ts';

/** A play's or task's keywords, evaluated and converted when they are asked for. */
export class KeywordValues {
  readonly #keywords: Keywords;
  readonly #templar: Templar;

  constructor(keywords: Keywords, templar: Templar) {
    this.#keywords = keywords;
    this.#templar = templar;
  }

  value(name: string, type?: ArgumentType): Value | undefined {
    for (let keyword: Keyword | undefined = this.#keywords.get(name); keyword; keyword = keyword.outer) {
      try {
        const value = typeof keyword.value === 'object' ? this.#templar.resolve(keyword.value) : keyword.value;
        if (value !== OMIT) return value === null ? undefined : type ? coerce(value, type) : value;
      } catch (cause) {
        throw new ParseError(`Error processing keyword '${name}'.`, { origin: keyword.origin, cause });
      }
    }
    return undefined;
  }

  flag(name: string): boolean | undefined {
    return this.value(name, 'bool') as boolean | undefined;
  }

  text(name: string): string | undefined {
    return this.value(name, 'str') as string | undefined;
  }

  number(name: string, type: 'int' | 'float' = 'int'): number | undefined {
    const value = this.value(name, type);
    return value === undefined ? undefined : Number(value);
  }

  /** One value counts as a list of one. */
  texts(name: string): string[] {
    const value = this.value(name);
    return value === undefined ? [] : (Array.isArray(value) ? value : [value]).map(str);
  }
}
