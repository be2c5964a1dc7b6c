import type { CatalogEntry } from './bundled.ts';

/** Written by scripts/catalog.ts. */
export const catalog: readonly CatalogEntry[];
