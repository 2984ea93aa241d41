const withSlash = (path: string) => path.replaceAll('\\', '/').replace(/\/?$/, '/');

/** Whether `folder` is inside `project`. With no project, as for a user's own config, every folder is. */
export const isWithin = (folder: string | undefined, project: string | null | undefined) =>
  !project || (folder !== undefined && withSlash(folder).startsWith(withSlash(project)));
