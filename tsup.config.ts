import { bundled, library } from './scripts/tsup-presets';

export default { ...library({ index: 'src/index.ts' }), ...bundled };
