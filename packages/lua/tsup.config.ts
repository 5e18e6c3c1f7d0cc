import { library, withLuaVm } from '../../scripts/tsup-presets';

export default withLuaVm(library({ index: 'src/index.ts' }));
