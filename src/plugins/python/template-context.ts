import type { TemplateContext } from '../../template/contracts.ts';
import type { Dict, Value } from '../../values/value.ts';
import { VirtualDict } from '../../values/virtual-dict.ts';
import type { Answers } from './wire.ts';

class ContextVariables extends VirtualDict {
  readonly #context: TemplateContext;

  constructor(context: TemplateContext) {
    super();
    this.#context = context;
  }

  override get(name: Value): Value | undefined {
    return typeof name === 'string' ? this.#context.variable(name) : undefined;
  }

  override keys(): MapIterator<Value> {
    return new Set(this.#context.variableNames()).keys();
  }
}

/** A template's variables, which cross to Python one by one as they are read. */
export function variablesOf(context: TemplateContext): Dict {
  return new ContextVariables(context);
}

/** For a filter or test that calls others. */
export function functionAnswers(context: TemplateContext): Answers {
  return {
    has: (kind: 'filter' | 'test', name: string) => context.has(kind, name),
    filter: (name: string, input: Value, positional: Value[], keywords: Dict) => context.filter(name, input, positional, keywords),
    test: (name: string, input: Value, positional: Value[], keywords: Dict) => context.test(name, input, positional, keywords),
  };
}
