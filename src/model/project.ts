const withSlash = (path: string) => path.replaceAll('\\', '/').replace(/\/?$/, '/');

/** Whether what belongs to `project` holds in `folder`. What belongs to no project holds everywhere. */
export const isWithin = (folder: string | undefined, project: string | null | undefined) =>
  !project || (folder !== undefined && withSlash(folder).startsWith(withSlash(project)));
