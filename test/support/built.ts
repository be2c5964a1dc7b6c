import { createRequire } from 'node:module';

/** The package's entry points as they are built, rather than their source. */
export const [library, sdk, testing] = ['index', 'sdk', 'testing'].map((name) => createRequire(import.meta.url)(`../../dist/${name}.cjs`));
