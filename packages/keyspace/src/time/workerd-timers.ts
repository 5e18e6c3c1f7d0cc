/** workerd refuses a timer outside a request. ../workerd.ts makes up for those that are lost so. */
export const workerdTimers = {
  setTimeout(task: () => void, milliseconds: number): object {
    try {
      return { id: globalThis.setTimeout(task, milliseconds) };
    } catch {
      return {};
    }
  },
  clearTimeout({ id }: object & { id?: number }): void {
    if (id !== undefined) globalThis.clearTimeout(id);
  },
};
