import { program } from '../../scripts/tsup-presets';

export default { ...program('src/main.ts'), clean: true };
