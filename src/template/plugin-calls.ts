import { diagnose, type Origin, summarize, TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { truthy } from '../values/compare.ts';
import { Failure, firstMarker, LockedVault } from '../values/markers.ts';
import { MarkedText, Markup, OpenedVault, unmarked, withMark } from '../values/marks.ts';
import { memoize } from '../values/memoize.ts';
import { Range } from '../values/range.ts';
import { str } from '../values/text.ts';
import { type Dict, Undefined, UndefinedError, type Value } from '../values/value.ts';
import { carryMarks, mayHoldMarks } from './carry-marks.ts';
import type { TemplateFunction } from './contracts.ts';
import { markerFor, rethrowLimit, TemplateSyntaxError, trace } from './errors.ts';
import { LazyDict } from './lazy.ts';
import { answerByMark, type Call, markRulesOf, OTHERS_RULES, withMarks } from './marked-calls.ts';
import { escapeArguments } from './runtime/markup-methods.ts';
import type { CompiledTemplate } from './syntax/compiler.ts';
import { originOfSite, type Site } from './syntax/sites.ts';
import type { Templar } from './templar.ts';

type Kind = 'filter' | 'test';

const BUILTIN = 'ansible.builtin.';
/** Filters and tests whose answer may differ from one call to the next. */
const VOLATILE = /(?:^|[._])(?:random|shuffle|password_hash|vault|strftime|fileglob|realpath|exists|file|directory|link|mount)(?:_|$)/;
/** Filters that do not read every item of a list, or that pass undefined items on. */
const SELECTIVE = /(?:^|\.)(?:map|select|reject|selectattr|rejectattr|length|count|first|last|random)$/;
/** Filters whose text `classic` never turns into data. */
const TEXT_FILTERS = new Set(['string', 'to_json', 'to_nice_json', 'to_yaml', 'to_nice_yaml', 'ppretty', 'json']);
/** A longer range reaches a plugin as it is, since `random` can pick from one without listing it. */
const LISTED_RANGE = 100_000;

const listed = (value: Value): Value => (value instanceof Range && value.length <= LISTED_RANGE ? value.items() : value);

const traitsOf = memoize((name) => ({
  volatile: VOLATILE.test(name),
  selective: SELECTIVE.test(name),
  givesText: TEXT_FILTERS.has(name),
  rules: markRulesOf(name),
}));

/** A filter that reads an undefined item has an undefined result. */
function itemsRead(filter: string, input: Value): Iterable<Value> | undefined {
  if (Array.isArray(input)) return traitsOf(filter).selective ? undefined : input;
  return input instanceof LazyDict && !input.isScope && /(?:^|\.)(?:dict2items|dictsort|items)$/.test(filter) ? input.values() : undefined;
}

/** Finds and calls filters, tests and lookups for one Templar. */
export class PluginCalls {
  /** The latest text that must stay text. */
  verbatim: Value | undefined;
  /** What a macro or a `filter` block has just printed. */
  captured: Value | undefined;
  private readonly templar: Templar;
  private running: Call | undefined;

  constructor(templar: Templar) {
    this.templar = templar;
  }

  private unknown(kind: Kind | 'lookup', name: string, site?: Site): never {
    const { plugins } = this.templar.environment;
    const hint = kind === 'filter' && plugins.test(name) ? ` It is a test: write 'is ${name}'.` : didYouMean(name, plugins.names(kind));
    if (kind === 'lookup') throw new TsibleError(`The lookup plugin '${name}' was not found.${hint}`);
    throw new TemplateSyntaxError(`Syntax error in template: No ${kind} named '${name}'.${hint}`, site);
  }

  /** Before 2.9 a test could be used as a filter. */
  private find(kind: Kind, name: string, site?: Site): TemplateFunction {
    const { plugins } = this.templar.environment;
    return (kind === 'filter' ? plugins.filter(name) : undefined) ?? plugins.test(name) ?? this.unknown(kind, name, site);
  }

  requireTrueFilter(name: string, site: Site): void {
    if (!this.templar.environment.plugins.filter(name)) this.unknown('filter', name, site);
  }

  checkRequirements(template: CompiledTemplate): void {
    if (template.requirements.length === 0) return;
    for (const { kind, name, site } of template.requirements) {
      const extension = name === 'do' ? 'jinja2.ext.do' : 'jinja2.ext.loopcontrols';
      if (kind !== 'tag') this.find(kind, name, site);
      else if (!str(this.templar.surroundings.setting('DEFAULT_JINJA2_EXTENSIONS') ?? '').includes(extension)) {
        const help = `Add ${extension} to jinja2_extensions under [defaults] in ansible.cfg.`;
        throw new TemplateSyntaxError(`Syntax error in template: Encountered unknown tag '${name}'.`, site, help);
      }
    }
    template.requirements = [];
  }

  private isBundled(kind: Kind, name: string, plugin: TemplateFunction): boolean {
    return this.templar.environment.plugins[kind](name.includes('.') ? name : BUILTIN + name) === plugin;
  }

  /** A value as a plugin may have it. Its mark is kept for the plugin's result. */
  lend(value: Value): Value {
    if (this.running && this.templar.environment.mayHaveMarks(value)) (this.running.lent ??= []).push(value);
    return unmarked(value);
  }

  /** For a plugin that calls another, as `map` does. */
  applyForPlugin(kind: Kind, name: string, input: Value, positional: Value[], keywords: Dict | undefined): Value {
    const { running } = this;
    const last = running?.lent?.at(-1);
    const item = running && Array.isArray(running.input) ? withMark(running.input, running.turns++, input) : input;
    const given = item === input && last instanceof MarkedText && last.text === input && kind === 'test' ? last : item;
    return this.lend(this.apply(kind, name, given, positional, keywords));
  }

  /** The result is a marker if an argument is undefined or the plugin fails. */
  apply(kind: Kind, name: string, given: Value, positional: Value[], keywords: Dict | undefined, site?: Site, start?: Origin): Value {
    const { environment } = this.templar;
    const plugin = this.find(kind, name, site);
    if (!plugin.acceptsUndefined) {
      const marker = given instanceof Undefined ? given : (firstMarker(positional) ?? firstMarker(keywords?.values()));
      if (marker) return marker;
      const inner = kind === 'filter' ? firstMarker(itemsRead(name, given)) : undefined;
      if (inner) return inner;
    }
    const { volatile, givesText, rules } = traitsOf(name);
    const isMarked = typeof given === 'object' && (given instanceof MarkedText || given instanceof LockedVault);
    const answer = isMarked ? answerByMark(kind, rules.name, given, environment.dialect) : undefined;
    if (answer !== undefined) return answer;
    const text = !isMarked || (plugin.seesVaults && given instanceof OpenedVault) ? given : unmarked(given);
    const isMarkup = isMarked && given instanceof Markup;
    const input = kind === 'test' || name === 'string' || name === 'type_debug' ? text : listed(text);
    const outer = this.running;
    const call: Call = (this.running = { input, turns: 0 });
    if (volatile) environment.volatileCalls++;
    try {
      const result =
        isMarkup && rules.name === 'format'
          ? plugin.call(input, ...escapeArguments(positional, keywords), this.templar)
          : plugin.call(input, positional.map(listed), keywords, this.templar);
      if (result instanceof Undefined) return trace(result, result.origin ?? originOfSite(site, start));
      if (kind === 'test') return truthy(result);
      if (givesText) this.verbatim = result;
      if ((rules.makesMarkup || (isMarkup && rules.keepsMarkup)) && typeof result === 'string')
        return environment.notice(new Markup(result));
      if (typeof result === 'object' && result instanceof MarkedText) return environment.notice(result);
      if (!environment.mayHaveMarks(result)) return result;
      const sources = [given, positional, keywords ?? null];
      if (!mayHoldMarks(sources) && !mayHoldMarks(call.lent)) return result;
      return withMarks(environment, this.isBundled('filter', rules.name, plugin) ? rules : OTHERS_RULES, result, call, sources);
    } catch (error) {
      if (given instanceof Failure && given.error === error) return given;
      const bundled = !name.includes('.') && this.isBundled(kind, name, plugin);
      return markerFor(error, originOfSite(site, start), `The ${kind} plugin '${bundled ? BUILTIN : ''}${name}' failed.`);
    } finally {
      this.running = outer;
    }
  }

  /** A lookup's results, or nothing if it failed and `errors` says to go on. */
  query(name: string, terms: Value[], given: Dict | undefined): Value[] | undefined {
    const { environment, surroundings } = this.templar;
    surroundings.beforeLookup?.(name.replace(BUILTIN, ''));
    const plugin = environment.plugins.lookup(name) ?? this.unknown('lookup', name);
    const markers = [...terms, ...(given?.values() ?? [])].filter((value) => value instanceof Undefined);
    markers.find((marker) => !plugin.acceptsUndefined || marker instanceof Failure)?.fail();
    const keywords = given && new Map([...given].filter(([key]) => key !== 'errors' && key !== 'wantlist'));
    environment.volatileCalls++;
    const outer = this.running;
    const call: Call = (this.running = { input: terms, turns: 0 });
    try {
      const results = plugin.call(terms.map(listed), keywords, this.templar);
      if (environment.markedTexts.size > 0) carryMarks(environment.markedTexts, results, [terms, given ?? null, ...(call.lent ?? [])]);
      return results;
    } catch (error) {
      rethrowLimit(error, undefined);
      if (error instanceof UndefinedError) throw error;
      const errors = given?.get('errors');
      const warning = `An error occurred while running the lookup plugin '${name}': ${summarize(diagnose(error))}`;
      if (errors === 'warn') surroundings.warn(warning);
      else if (errors !== 'ignore') throw new TsibleError(`The lookup plugin '${name}' failed.`, { cause: error });
      return undefined;
    } finally {
      this.running = outer;
    }
  }

  /** `lookup()` gives a lone result as it is and joins texts with commas, unless a list is wanted. */
  lookup(name: string, terms: Value[], keywords: Dict | undefined, wantsList: boolean): Value {
    const results = this.query(name, terms, keywords);
    if (wantsList || truthy(keywords?.get('wantlist') ?? false)) return results ?? [];
    if (!results) return null;
    if (results.length === 1) return withMark(results, 0, results[0]!);
    return results.length > 0 && results.every((result) => typeof result === 'string') ? results.join(',') : results;
  }
}
