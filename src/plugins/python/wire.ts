import { messageOf, TsibleError, UnreachableError } from '../../errors/errors.ts';
import { LazyDict } from '../../template/lazy.ts';
import { DateTime } from '../../values/dates.ts';
import { formatJson, parseJson } from '../../values/json.ts';
import { str } from '../../values/text.ts';
import {
  authored,
  type Dict,
  dict,
  isDict,
  OMIT,
  Opaque,
  Tuple,
  tuple,
  Undefined,
  UndefinedError,
  type Value,
} from '../../values/value.ts';
import { VirtualDict } from '../../values/virtual-dict.ts';

/** What Python may ask while it works on a request. */
export type Answers<Answer = Value> = Readonly<Record<string, (...args: never[]) => Answer | void>>;

export type Message = { readonly ask: string; readonly args: never[] } | { readonly value: Value };

const tagged = (tag: string, value: Value): Dict => dict({ $: tag, v: value });
const line = (message: Record<string, Value>): string => `${formatJson(dict(message))}\n`;

/** Turns values into messages and back, for one request to Python. */
export class Wire {
  readonly #file: string | undefined;
  readonly #remotes: Dict[] = [];
  readonly #standIns = new Map<string, Undefined>();

  /** The questions about variables, which any request may lead to. */
  readonly answers: Answers = {
    get: (handle: bigint, key: Value) => {
      const value = this.#remotes[Number(handle)]?.get(key);
      return value === undefined ? [] : [value];
    },
    keys: (handle: bigint) => [...(this.#remotes[Number(handle)]?.keys() ?? [])],
  };

  /** `file` is the plugin's, whose lines errors should name. */
  constructor(file?: string) {
    this.#file = file;
  }

  request(operation: string, args: Value[]): string {
    return line({ do: operation, args: this.#encode(args, false) });
  }

  answer(value: Value | void): string {
    return line({ value: this.#encode(value ?? null, true) });
  }

  refusal(error: unknown): string {
    return line({ error: this.#encode(messageOf(error), false), unreachable: error instanceof UnreachableError });
  }

  /** A plugin's failure is thrown. */
  read(text: string): Message {
    const message = parseJson(text) as Dict;
    const [ask, error] = [message.get('ask'), message.get('error')];
    if (isDict(error)) throw this.#failure(error);
    if (typeof ask === 'string') return { ask, args: this.#decode(message.get('args')!) as never[] };
    return { value: this.#decode(message.get('value')!) };
  }

  #failure(error: Dict): TsibleError {
    const message = str(error.get('message')!);
    if (error.get('undefined')) return new UndefinedError(new Undefined(() => message));
    const frame = (error.get('frames') as [string, bigint][]).findLast(([file]) => file === this.#file);
    return new TsibleError(message, { origin: frame && { file: frame[0], line: Number(frame[1]) } });
  }

  /** A plugin may well copy a variable that cannot be evaluated and never use it, so it gets a template that fails, as under Ansible. */
  #standIn(value: Undefined): Value {
    const text = `{{ undef(hint="${value.describe().replace(/[^\w .,:'-]/g, ' ')}") }}`;
    this.#standIns.set(text, value);
    return tagged('template', text);
  }

  #encode(value: Value, isLenient: boolean): Value {
    const inner = (item: Value): Value => this.#encode(item, isLenient);
    if (typeof value === 'string') return /\{|^#jinja2:/.test(value) ? tagged('text', value) : value;
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Uint8Array) return tagged('bytes', Buffer.from(value).toString('base64'));
    if (Array.isArray(value)) return value instanceof Tuple ? tagged('tuple', value.map(inner)) : Array.from(value, inner);
    if (value instanceof VirtualDict && !(value instanceof LazyDict)) return tagged('remote', BigInt(this.#remotes.push(value) - 1));
    if (!(value instanceof Opaque))
      return tagged(
        'dict',
        Array.from(value, (entry) => entry.map(inner)),
      );
    if (value instanceof Undefined) return isLenient ? this.#standIn(value) : value.fail();
    if (value instanceof DateTime) return tagged(value.typeName, value.isoformat());
    return value === OMIT ? tagged('omit', null) : inner(value.data?.() ?? value.items?.() ?? value.str());
  }

  #decode(value: Value): Value {
    if (typeof value === 'string') return this.#standIns.get(value) ?? value;
    if (Array.isArray(value)) return value.map((item) => this.#decode(item));
    if (!isDict(value)) return value;
    const content = this.#decode(value.get('v')!);
    switch (value.get('$')) {
      case 'dict':
        return new Map(content as [Value, Value][]);
      case 'tuple':
        return tuple(content as Value[]);
      case 'bytes':
        return Buffer.from(content as string, 'base64');
      case 'remote':
        return this.#remotes[Number(content)] ?? null;
      case 'template':
        return authored(content as string, this.#file === undefined ? undefined : { file: this.#file });
      case 'date': {
        const [fields, offset] = content as [bigint[], bigint | null];
        return DateTime.of(fields.map(Number), offset === null ? undefined : Number(offset));
      }
      default:
        return OMIT;
    }
  }
}
