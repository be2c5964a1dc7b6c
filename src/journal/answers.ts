import type { RunEvent } from '../engine/events.ts';
import type { RunOptions } from '../engine/run-options.ts';
import type { PromptRequest } from '../sdk/module.ts';
import type { Progress } from './progress.ts';

/** Gives `vars_prompt` the answers that it had before, and has new ones kept. */
export class Answers {
  readonly #earlier: Map<string, string[]>;
  readonly #ask: RunOptions['prompt'];
  readonly #keep: ((name: string, text: string) => void) | undefined;
  #variable: string | undefined;

  constructor({ answers }: Progress, ask?: RunOptions['prompt'], keep?: (name: string, text: string) => void) {
    this.#earlier = structuredClone(answers);
    this.#ask = ask;
    this.#keep = keep;
  }

  readonly watch = (event: RunEvent): void => {
    if (event.type === 'vars-prompt') this.#variable = event.name;
    else if (event.type === 'play-start') this.#variable = undefined;
  };

  readonly prompt = async (request: PromptRequest): Promise<string | undefined> => {
    const name = this.#variable;
    const earlier = name === undefined ? undefined : this.#earlier.get(name)?.shift();
    const text = earlier ?? (await this.#ask?.(request));
    if (name !== undefined && earlier === undefined && text !== undefined) this.#keep?.(name, text);
    return text;
  };
}
