/** A repository as git reaches it. The token never leaves the host's memory. */
export interface Remote {
  repository: string;
  /** An address, or the path of a local repository. */
  url: string;
  defaultBranch: string;
  token?: string;
}
