import { library } from '../../scripts/tsup-presets';

export default library({
  index: 'src/index.ts',
  workerd: 'src/workerd.ts',
  host: 'src/host.ts',
  node: 'src/node/index.ts',
  'node-main': 'src/node/main.ts',
});
