import { library } from '../../scripts/tsup-presets';

export default library({ index: 'src/index.ts', host: 'src/host.ts' });
