import type { HostStats } from '../../engine/events.ts';
import type { Dict } from '../../values/value.ts';
import type { Colour, Display, Span } from '../display.ts';
import type { ResultFormat } from '../results.ts';

const COUNTERS: readonly [keyof HostStats, Colour][] = [
  ['ok', 'COLOR_OK'],
  ['changed', 'COLOR_CHANGED'],
  ['unreachable', 'COLOR_UNREACHABLE'],
  ['failed', 'COLOR_ERROR'],
  ['skipped', 'COLOR_SKIP'],
  ['rescued', 'COLOR_OK'],
  ['ignored', 'COLOR_WARN'],
];

export function showRecap(display: Display, hosts: ReadonlyMap<string, HostStats>): void {
  display.banner('PLAY RECAP');
  for (const name of [...hosts.keys()].sort()) {
    const stats = hosts.get(name)!;
    const colour = stats.failed + stats.unreachable > 0 ? 'COLOR_ERROR' : stats.changed > 0 ? 'COLOR_CHANGED' : 'COLOR_OK';
    const counters = COUNTERS.flatMap(([key, tint]): Span[] => [
      ' ',
      [`${key}=${String(stats[key]).padEnd(4)}`, stats[key] ? tint : undefined],
    ]);
    display.spans([[name.padEnd(26), colour], ' :', ...counters]);
  }
  display.line('');
}

export function showCustomStats(display: Display, custom: ReadonlyMap<string, Dict>, format: ResultFormat): void {
  if (custom.size === 0) return;
  const flat = (key: string) => format.data(custom.get(key)!, true, 1).replaceAll('\n', '');
  display.banner('CUSTOM STATS:');
  for (const name of [...custom.keys()].sort()) if (name !== '_run') display.line(`\t${name}: ${flat(name)}`);
  if (custom.has('_run')) display.line(`\n\tRUN: ${flat('_run')}`);
  display.line('');
}
