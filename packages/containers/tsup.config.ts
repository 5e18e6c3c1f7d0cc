import { narrowedLibrary } from '../../scripts/tsup-presets';

export default narrowedLibrary('internals');
