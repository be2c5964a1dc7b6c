import { messageOf, type Origin, TsibleError } from '../errors/errors.ts';
import { LimitError } from '../values/limits.ts';
import { Failure } from '../values/markers.ts';
import { startOf } from '../values/origins.ts';
import { type Undefined, UndefinedError } from '../values/value.ts';
import { type Site, Spot } from './syntax/sites.ts';

export class TemplateSyntaxError extends TsibleError {
  private readonly spot: Spot | undefined;

  constructor(message: string, site: Site | undefined, help?: string) {
    super(message, { origin: site instanceof Spot ? undefined : site, help });
    this.spot = site instanceof Spot ? site : undefined;
  }

  /** Says where the string that has the error starts. */
  placeIn(start: Origin | undefined): void {
    const { spot } = this;
    this.origin ??= spot?.from(start);
    if (spot && !this.origin) this.help ??= `It is at line ${spot.lineno + 1}, column ${spot.colno + 1} of the text.`;
    this.origin ??= start;
  }
}

/** The variables and templates that an undefined or failed value came through, innermost first. */
const trails = new WeakMap<Undefined, Origin[]>();
const MAX_TRAIL = 8;

function spell({ file, line, column }: Origin): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}

/** Notes that a marker passed through a place. */
export function trace(marker: Undefined, place: Origin | undefined): Undefined {
  marker.origin ??= place;
  const trail = trails.get(marker) ?? [];
  const last = trail.at(-1) ?? marker.origin;
  const isNew = place && last && (place.file !== last.file || startOf(place).line !== startOf(last).line);
  if (isNew && trail.length < MAX_TRAIL) trails.set(marker, [...trail, place]);
  return marker;
}

/** Throws a marker's error, saying how it was reached. */
export function raise(marker: Undefined): never {
  const error = marker instanceof Failure ? marker.error : new UndefinedError(marker);
  const trail = trails.get(marker);
  error.origin ??= marker.origin;
  if (trail) error.help ??= `Reached through ${trail.map(spell).join(', from ')}.`;
  throw error;
}

/** Rethrows an error that no template may put off or ignore. */
export function rethrowLimit(error: unknown, origin: Origin | undefined): void {
  if (error instanceof RangeError && /call stack|string length|array length/i.test(error.message)) {
    const problem = error.message.includes('stack')
      ? 'Recursive loop detected in template, or it nests too deeply.'
      : 'A template made too large a value.';
    throw new LimitError(problem, { origin });
  }
  if (!(error instanceof LimitError)) return;
  error.origin ??= origin;
  throw error;
}

/** An error as a value that fails when it is used. `context` says what was being done. */
export function markerFor(error: unknown, origin: Origin | undefined, context?: string): Undefined {
  rethrowLimit(error, origin);
  if (error instanceof UndefinedError) return trace(error.value, origin);
  if (context !== undefined) return new Failure(new TsibleError(context, { origin, cause: error }));
  if (error instanceof TemplateSyntaxError) error.placeIn(origin);
  const failure = error instanceof TsibleError ? error : new TsibleError(messageOf(error));
  failure.origin ??= origin;
  return trace(new Failure(failure), origin);
}
