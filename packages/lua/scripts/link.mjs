// Renumbers the module made from assembly/ to go inside the VM's, where calls between the two are direct.

import { editBody, Kind, Op, Reader, readVector, Section, sectionsOf, sized, unsigned } from './wasm.mjs';

function readImport(reader) {
  const [, label, kind] = [reader.name(), reader.name(), reader.byte()];
  if (kind === Kind.table || kind === Kind.global) reader.byte();
  // A type, a mutability, or whether there is a maximum after the minimum.
  const first = reader.integer();
  if (kind === Kind.table || kind === Kind.memory) for (let i = 0; i <= first; i++) reader.integer();
  return { label, kind };
}

function readSegment(reader) {
  const start = reader.at;
  reader.take(2);
  reader.integer();
  reader.byte();
  reader.sized();
  return reader.bytes.slice(start, reader.at);
}

/** The parts of a module that has no globals or table of its own, as they are to be added to another. */
export class Addition {
  /** `functions` and `globals` give the other's indexes by name. */
  constructor(module, { firstFunction, firstType, functions, globals }) {
    const sections = sectionsOf(module);
    const read = (id, readItem) => readVector(sections.get(id), readItem);
    const imports = read(Section.import, readImport);
    const resolve = (wanted, indexes) =>
      imports
        .filter(({ kind }) => kind === wanted)
        .map(({ label }) => indexes[label] ?? refuse(`The VM has no ${label}`));
    const importedFunctions = resolve(Kind.function, functions);
    const importedGlobals = resolve(Kind.global, globals);
    const functionIndex = (index) =>
      importedFunctions[index] ?? firstFunction + index - importedFunctions.length;
    const globalIndex = (index) =>
      importedGlobals[index] ?? refuse('Keep variables in memory, not in globals');
    const typeIndex = (index) => firstType + index;
    const renumberers = {
      [Op.call]: functionIndex,
      [Op.callIndirect]: typeIndex,
      [Op.globalGet]: globalIndex,
      [Op.globalSet]: globalIndex,
    };
    const renumber = ([op, ...operands]) => {
      if (!(op in renumberers)) return [op, ...operands];
      const reader = new Reader(operands);
      return [op, ...unsigned(renumberers[op](reader.integer())), ...operands.slice(reader.at)];
    };

    this.types = read(Section.type, (reader) => [
      reader.byte(),
      ...sized(reader.sized()),
      ...sized(reader.sized()),
    ]);
    this.functionTypes = read(Section.function, (reader) => unsigned(typeIndex(reader.integer())));
    this.bodies = read(Section.code, (reader) => editBody(reader.sized(), (body) => body.map(renumber)));
    this.data = read(Section.data, readSegment);
    /** Pairs of a name and a function's index. */
    this.exports = read(Section.export, (reader) => [reader.name(), reader.byte(), reader.integer()])
      .filter(([, kind]) => kind === Kind.function)
      .map(([label, , index]) => [label, functionIndex(index)]);
  }
}

function refuse(message) {
  throw new Error(message);
}
