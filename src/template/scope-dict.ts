import { noted } from '../values/marks.ts';
import type { Value } from '../values/value.ts';
import { VirtualDict } from '../values/virtual-dict.ts';
import type { Templar } from './templar.ts';

/** A Templar's variables, each evaluated when it is read. */
export class ScopeDict extends VirtualDict {
  private readonly templar: Templar;

  constructor(templar: Templar) {
    super();
    this.templar = templar;
  }

  override get(name: Value): Value | undefined {
    const value = typeof name === 'string' ? this.templar.markedVariable(name) : undefined;
    return value === undefined ? undefined : noted(this, name, value);
  }

  override has(name: Value): boolean {
    return typeof name === 'string' && this.templar.scope.get(name) !== undefined;
  }

  override keys(): MapIterator<Value> {
    return new Set(this.templar.variableNames()).keys();
  }
}
