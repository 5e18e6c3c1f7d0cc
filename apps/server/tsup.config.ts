import { library, program } from '../../scripts/tsup-presets';

// The two are built at once into one folder, so neither may clean it.
export default [{ ...library({ index: 'src/index.ts' }), clean: false }, program('src/main.ts')];
