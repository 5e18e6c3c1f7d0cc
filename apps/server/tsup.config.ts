import { fastProgram, library } from '../../scripts/tsup-presets';

// The two are built at once into one folder, so neither may clean it.
export default [{ ...library({ index: 'src/index.ts' }), clean: false }, fastProgram('src/main.ts')];
