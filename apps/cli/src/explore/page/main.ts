import { Slice } from '@russet/bytes';
import { Explorer } from './explorer';

const carrier = document.getElementById('file');
const file = carrier && {
  name: carrier.dataset.name ?? '',
  savedAt: Number(carrier.dataset.savedAt),
  bytes: Slice.fromLatin1(atob(carrier.textContent ?? '')).bytes,
};
carrier?.remove();
new Explorer(file ?? undefined).start();
