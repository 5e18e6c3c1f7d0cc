import type { Options } from 'tsup';
import { library } from '../../scripts/tsup-presets';

export default {
  ...library({ index: 'src/index.ts', host: 'src/host.ts' }),
  // The main entry loads the built host entry, so that both give the same classes. CJS has no shared chunks.
  esbuildPlugins: [
    {
      name: 'share-host',
      setup({ onResolve, initialOptions }) {
        const path = initialOptions.format === 'cjs' ? './host.cjs' : './host.js';
        onResolve({ filter: /^\.\/host$/ }, () => ({ path, external: true }));
      },
    },
  ],
} satisfies Options;
