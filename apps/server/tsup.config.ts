import { library, program } from '../../scripts/tsup-presets';

export default [library({ index: 'src/index.ts' }), program('src/main.ts')];
