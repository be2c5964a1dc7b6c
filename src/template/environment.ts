import { LimitError, within } from '../values/limits.ts';
import { MarkedText } from '../values/marks.ts';
import type { Value } from '../values/value.ts';
import type { Dialect, TemplatePlugins } from './contracts.ts';
import { type CompiledTemplate, compileTemplate } from './syntax/compiler.ts';
import type { Source } from './syntax/source.ts';

/** Variables, macros and includes inside one another. Ansible's own stack ends sooner. */
const MAX_DEPTH = 250;

/** What all the templates of one run share. Evaluation is synchronous, so one set of counters serves every host. */
export class TemplateEnvironment {
  readonly dialect: Dialect;
  readonly plugins: TemplatePlugins;
  /** Goes up whenever something is called that may answer differently next time. */
  volatileCalls = 0;
  /** Every text that has had a mark. While there are none, no plugin's result is searched for them. */
  readonly markedTexts = new Set<string>();
  private depth = 0;
  private steps = 0;
  private readonly compiled = new Map<string, Map<string, CompiledTemplate>>();

  constructor({ dialect, plugins }: { dialect: Dialect; plugins: TemplatePlugins }) {
    this.dialect = dialect;
    this.plugins = plugins;
  }

  /** No template is running, so an error that is described now will be shown, and is worth a search for the nearest name. */
  get idle(): boolean {
    return this.depth === 0;
  }

  compile(source: Source): CompiledTemplate {
    const group = source.file === undefined ? source.kind : JSON.stringify([source.file, source.kind, source.syntax]);
    let templates = this.compiled.get(group);
    if (!templates) this.compiled.set(group, (templates = new Map()));
    let template = templates.get(source.text);
    if (!template) templates.set(source.text, (template = compileTemplate(source)));
    return template;
  }

  /** For each value that may be a new mark. */
  notice(value: Value): Value {
    if (typeof value === 'object' && value instanceof MarkedText) this.markedTexts.add(value.text);
    return value;
  }

  mayHaveMarks(value: Value): boolean {
    return this.markedTexts.size > 0 && (typeof value === 'string' ? this.markedTexts.has(value) : typeof value === 'object');
  }

  enter(): void {
    if (this.depth === 0) this.steps = 0;
    if (this.depth >= MAX_DEPTH) throw new LimitError(`Recursive loop detected in template: it nests more than ${MAX_DEPTH} levels deep.`);
    this.step();
    this.depth++;
  }

  leave(): void {
    this.depth--;
  }

  step(): void {
    within('loop turns and calls', ++this.steps);
  }
}
