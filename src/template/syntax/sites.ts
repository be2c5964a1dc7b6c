import type { Origin } from '../../errors/errors.ts';
import { originInside } from '../../values/origins.ts';
import type { Place } from '../../values/value.ts';

/** A line and column of a template that is a string, counted from 0. */
export class Spot {
  readonly lineno: number;
  readonly colno: number;
  private readonly text: string;

  constructor(text: string, lineno: number, colno: number) {
    this.text = text;
    this.lineno = lineno;
    this.colno = colno;
  }

  /** Its place in the file, for the string that starts at `start`, if that can be found. */
  from(start: Origin | undefined): Origin | undefined {
    const lines = this.text.split(/(?<=\n|\r(?!\n))/, this.lineno);
    return originInside(start, this.text, lines.join('').length + this.colno);
  }
}

/** A place in a compiled template. */
export type Site = Origin | Spot;

export function originOfSite(site: Site | undefined, start: Origin | undefined): Origin | undefined {
  return site instanceof Spot ? (site.from(start) ?? start) : site;
}

export function placeOfSite(site: Site, start: Origin | undefined): Place {
  return site instanceof Spot ? () => originOfSite(site, start) : site;
}
