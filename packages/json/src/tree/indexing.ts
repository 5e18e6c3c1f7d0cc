import { type Ref, Slice } from '@russet/bytes/internals';
import { newIndex, Probe } from './name-index';
import type { Node } from './node';
import type { Store } from './store';

/** A new index of a large object's names, or 0 if two of them are the same. */
export function indexOfNames(store: Store, object: Node): Ref {
  const index = newIndex(store, object.count);
  const name = new Slice();
  for (const member = object.members(); member.next(); ) {
    const probe = new Probe(store.heap, index, member.name(name));
    for (let position = probe.next(); position >= 0; position = probe.next()) {
      if (object.child(position)?.isNamed(name)) {
        store.free(index);
        return 0;
      }
    }
    probe.add(member.position);
  }
  return index;
}

export function addName(index: Ref, member: Node): void {
  const probe = new Probe(member.heap, index, member.name());
  while (probe.next() >= 0);
  probe.add(member.position);
}

export function removeName(index: Ref, member: Node): void {
  const probe = new Probe(member.heap, index, member.name());
  let position = probe.next();
  while (position >= 0 && position !== member.position) position = probe.next();
  if (position >= 0) probe.remove();
}
