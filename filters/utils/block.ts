import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { str, TsibleError, type Value } from 'tsible/sdk';

export type Family = 4 | 6;

const bitsOf = (family: Family) => (family === 4 ? 32 : 128);

function parseAddress(text: string): { family: Family; number: bigint } | undefined {
  // The library alone would also take `10.1`, hexadecimal parts and zone names.
  const family = isIP(text) as Family | 0;
  if (!family || text.includes('%')) return undefined;
  const [, head, tail] = /^(.*:)(\d+\.[\d.]+)$/.exec(text) ?? [];
  const low = tail === undefined ? 0n : parseAddress(tail)!.number;
  const bytes = ipaddr.parse(head === undefined ? text : `${head}0:0`).toByteArray();
  return { family, number: BigInt(`0x${Buffer.from(bytes).toString('hex')}`) + low };
}

export function formatAddress(number: bigint, family: Family): string {
  if (number < 0n || number >> BigInt(bitsOf(family)) !== 0n) {
    throw new TsibleError('The result is outside the valid range of IP addresses.');
  }
  if (family === 6 && (number >> 32n === 0xffffn || (number >> 32n === 0n && number > 0xffffn))) {
    return `${number >> 32n ? '::ffff:' : '::'}${formatAddress(number & 0xffff_ffffn, 4)}`;
  }
  return ipaddr.fromByteArray([...Buffer.from(number.toString(16).padStart(bitsOf(family) / 4, '0'), 'hex')]).toString();
}

/** The prefix length that a netmask or a host mask stands for. */
export function maskLength(mask: bigint, family: Family): number | undefined {
  const digits = mask.toString(2).padStart(bitsOf(family), '0');
  return (/^(1*)0*$/.exec(digits) ?? /^(0*)1*$/.exec(digits))?.[1]!.length;
}

/** An address together with the network that it lies in. */
export class Block {
  readonly family: Family;
  readonly address: bigint;
  readonly prefix: number;
  readonly bits: number;
  readonly size: bigint;
  readonly first: bigint;
  readonly last: bigint;

  constructor(family: Family, address: bigint, prefix: number = bitsOf(family)) {
    [this.family, this.address, this.prefix, this.bits] = [family, address, prefix, bitsOf(family)];
    this.size = 1n << BigInt(this.bits - prefix);
    this.first = address - (address % this.size);
    this.last = this.first + this.size - 1n;
  }

  /** An address or an integer, with or without a prefix length or mask. */
  static parse(value: Value, preferred?: Family): Block | undefined {
    if ((typeof value !== 'string' && typeof value !== 'bigint') || !value) return undefined;
    const [text = '', suffix, extra] = String(value).split('/');
    const length = suffix !== undefined && /^\s*\d+\s*$/.test(suffix) ? Number(suffix) : undefined;
    const wide = (number: bigint) => preferred === 6 || number > 0xffff_ffffn || (length ?? 0) > 32;
    const parsed = /^\d+$/.test(text) ? ({ family: wide(BigInt(text)) ? 6 : 4, number: BigInt(text) } as const) : parseAddress(text);
    if (!parsed || extra !== undefined || parsed.number >> 128n) return undefined;
    const mask = parseAddress(suffix ?? '');
    const prefix =
      suffix === undefined ? bitsOf(parsed.family) : mask?.family === parsed.family ? maskLength(mask.number, mask.family) : length;
    return prefix !== undefined && prefix <= bitsOf(parsed.family) ? new Block(parsed.family, parsed.number, prefix) : undefined;
  }

  static require(value: Value): Block {
    const block = Block.parse(value);
    if (!block) throw new TsibleError(`You must pass a valid IP address; ${str(value)} is invalid`);
    return block;
  }

  /** The first and last address that a host may have. */
  get usable(): [bigint, bigint] {
    return this.size > 2n ? [this.first + 1n, this.last - 1n] : [this.first, this.last];
  }

  /** Whether it is written as a network, not as a host in one. */
  get isNetwork(): boolean {
    return this.size > 1n && this.address === this.first;
  }

  text(number = this.address): string {
    return formatAddress(number, this.family);
  }

  cidr(number = this.address, prefix = this.prefix): string {
    return `${this.text(number)}/${prefix}`;
  }

  /** The address at a position, counted from the end if that is negative. */
  at(index: bigint): bigint | undefined {
    return index >= this.size || index < -this.size ? undefined : index < 0n ? this.last + 1n + index : this.first + index;
  }

  /** The address so far away, if a host may have it. */
  usableAt(distance: bigint): string | null {
    const [[low, high], number] = [this.usable, this.address + distance];
    return this.size > 1n && low <= number && number <= high ? this.text(number) : null;
  }

  host(): Block {
    return new Block(this.family, this.address);
  }

  within(...networks: (Block | string)[]): boolean {
    return networks
      .map((network) => (typeof network === 'string' ? Block.require(network) : network))
      .some(({ family, first, last }) => family === this.family && first <= this.first && this.last <= last);
  }
}
