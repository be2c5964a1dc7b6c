const NEIGHBOURS = 9;
const HASH_MODULUS = 2n ** 61n - 1n;

/**
 * A set of integers that lists them in the order that Python does. Ansible's set filters show that order, and it is the
 * same on every run, so it ends up in files that must not change.
 */
export class IntegerSet {
  /** `null` marks a slot whose member was removed. */
  #slots: (bigint | null | undefined)[] = Array.from({ length: 8 });
  #filled = 0;
  size = 0;

  constructor(members: Iterable<bigint> = []) {
    for (const member of members) this.add(member);
  }

  *#probe(member: bigint): Generator<number> {
    const mask = this.#slots.length - 1;
    const remainder = member % HASH_MODULUS;
    let noise = BigInt.asUintN(64, remainder === -1n ? -2n : remainder);
    for (let slot = Number(noise & BigInt(mask)); ; slot = Number((BigInt(slot) * 5n + 1n + (noise >>= 5n)) & BigInt(mask))) {
      for (let step = 0; step <= (slot + NEIGHBOURS <= mask ? NEIGHBOURS : 0); step++) yield slot + step;
    }
  }

  /** The member's slot, or the one that it would get. */
  #find(member: bigint): number {
    let vacated: number | undefined;
    for (const slot of this.#probe(member)) {
      if (this.#slots[slot] === member) return slot;
      if (this.#slots[slot] === undefined) return vacated ?? slot;
      if (this.#slots[slot] === null) vacated = slot;
    }
    return -1;
  }

  #grow(past: number): void {
    const members = this.list();
    this.#slots = Array.from({ length: Math.max(8, 2 ** past.toString(2).length) });
    for (const member of members) this.#slots[this.#find(member)] = member;
    this.#filled = this.size;
  }

  has(member: bigint): boolean {
    return this.#slots[this.#find(member)] === member;
  }

  add(member: bigint): void {
    const slot = this.#find(member);
    const before = this.#slots[slot];
    if (before === member) return;
    this.#slots[slot] = member;
    this.size++;
    if (before === undefined && ++this.#filled * 5 >= (this.#slots.length - 1) * 3) this.#grow(this.size * (this.size > 50_000 ? 2 : 4));
  }

  toggle(member: bigint): void {
    if (!this.has(member)) return this.add(member);
    this.#slots[this.#find(member)] = null;
    this.size--;
  }

  merge(other: IntegerSet): this {
    if ((this.#filled + other.size) * 5 >= (this.#slots.length - 1) * 3) this.#grow((this.size + other.size) * 2);
    if (this.#filled === 0 && this.#slots.length === other.#slots.length) {
      this.#slots = [...other.#slots];
      this.#filled = this.size = other.size;
    } else for (const member of other.list()) this.add(member);
    return this;
  }

  copy(): IntegerSet {
    return new IntegerSet().merge(this);
  }

  list(): bigint[] {
    return this.#slots.filter((slot) => typeof slot === 'bigint');
  }
}
