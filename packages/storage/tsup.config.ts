import { library } from '../../scripts/tsup-presets';

export default library({ index: 'src/index.ts', node: 'src/node/index.ts', opfs: 'src/opfs/index.ts' });
