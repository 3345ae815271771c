// One repository of the stand-in GitHub, and what people and CI do in it.
import type { GitRemote } from './git-remote.js';
import type { GitHub } from './github.js';

export type Json = Record<string, any>;

const stamp = (time: number) => new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');

export class Repository {
  hub!: GitHub;
  git!: GitRemote;
  name: string;
  /** They redirect here until another repository takes them. */
  formerNames: string[] = [];
  isPrivate = true;
  archived = false;
  writers = ['my-agent', 'octocat', 'maintainer'];
  /** Those under classic branch protection, and what that asks for. */
  protectedBranches: string[] = [];
  protection = { signatures: false, mergeQueue: false };
  /** The rule types of a ruleset that covers every branch. */
  rules: string[] = [];
  /** Numbers of the pull requests that wait there. */
  mergeQueue: number[] = [];
  issues: Json[] = [];
  comments: Json[] = [];
  reviews: Json[] = [];
  reviewComments: Json[] = [];
  commitComments: Json[] = [];
  checks: Json[] = [];
  statuses: Json[] = [];
  reactions: Json[] = [];
  /** Closes, labellings and the like, oldest first. */
  events: Json[] = [];
  #commentCounts = new Map<number, number>();

  constructor(name: string) {
    this.name = name;
  }

  /** GitHub's times have whole seconds, so cursors meet ties. */
  now(agoMs = 0) {
    return stamp(Date.now() + this.hub.clockSkewMs - agoMs);
  }

  get #api() {
    return `${this.hub.apiUrl}/repos/${this.name}`;
  }

  get #page() {
    return `${this.hub.url}/${this.name}`;
  }

  rename(name: string) {
    this.formerNames.push(this.name);
    this.name = name;
  }

  canWrite(login: string) {
    return this.writers.includes(login.toLowerCase());
  }

  repository() {
    const [owner, name] = this.name.split('/');
    return {
      id: this.hub.repositories.indexOf(this) + 1,
      name,
      full_name: this.name,
      owner: { ...this.hub.user(owner!), type: 'Organization' },
      private: this.isPrivate,
      archived: this.archived,
      default_branch: this.git.defaultBranch,
      url: this.#api,
      html_url: this.#page,
      clone_url: `${this.#page}.git`,
      permissions: { admin: false, push: this.canWrite(this.hub.agent), pull: true },
    };
  }

  #authored(login: string, body: string | null, kind: string): Json {
    const [id, at] = [this.hub.nextId(), this.now()];
    const author_association = this.canWrite(login) ? 'COLLABORATOR' : 'NONE';
    return {
      id,
      node_id: `${kind}_${id}`,
      user: this.hub.user(login),
      author_association,
      body,
      created_at: at,
      updated_at: at,
    };
  }

  issue(number: number | string): Json {
    return this.issues[Number(number) - 1]!;
  }

  get pulls() {
    return this.issues.filter((issue) => issue.pull);
  }

  issueJson({ pull, ...issue }: Json): Json {
    const url = `${this.#api}/pulls/${issue.number}`;
    const link = pull && {
      draft: pull.draft,
      pull_request: { url, html_url: issue.html_url, merged_at: pull.merged_at },
    };
    return { ...issue, comments: this.#commentCounts.get(issue.number) ?? 0, ...link };
  }

  /** Unlike an issue, a pull request does not say who closed it. */
  pullJson({ pull, closed_by, ...issue }: Json): Json {
    const side = (where: Repository, ref: string, sha?: string) => ({ ref, sha, repo: where.repository() });
    return {
      ...issue,
      url: `${this.#api}/pulls/${issue.number}`,
      issue_url: issue.url,
      head: side(
        pull.fork ?? this,
        pull.head,
        (issue.state === 'open' && !pull.fork && this.git.sha(pull.head)) || pull.sha,
      ),
      base: side(this, pull.base, this.git.sha(pull.base)),
      draft: pull.draft,
      merged: pull.merged_at !== null,
      merged_at: pull.merged_at,
      merged_by: pull.merged_at && closed_by,
      mergeable: !pull.conflicts,
      mergeable_state: pull.conflicts ? 'dirty' : pull.unstable ? 'unstable' : 'clean',
      additions: pull.additions,
      deletions: 1,
    };
  }

  #open(login: string, title: string, body: string | null, kind: string): Json {
    const number = this.issues.length + 1;
    const links = { url: `${this.#api}/issues/${number}`, html_url: `${this.#page}/${kind}/${number}` };
    const fresh = { state: 'open', closed_at: null, labels: [], assignees: [] };
    this.issues.push({
      ...this.#authored(login, body, kind === 'pull' ? 'PR' : 'I'),
      number,
      title,
      ...fresh,
      ...links,
    });
    return this.issue(number);
  }

  #emitOn(issue: Json, action: string, login: string, fields = {}) {
    if (!issue.pull) return this.emit('issues', action, login, { issue: this.issueJson(issue), ...fields });
    this.emit('pull_request', action, login, { number: issue.number, pull_request: this.pullJson(issue), ...fields });
  }

  #record(login: string, issue: Json, event: string, fields = {}, delivery: Json | null = {}) {
    issue.updated_at = this.now();
    this.events.push({
      id: this.hub.nextId(),
      event,
      actor: this.hub.user(login),
      created_at: this.now(),
      issue: { number: issue.number },
      ...fields,
    });
    if (delivery) this.#emitOn(issue, delivery.action ?? event, login, { ...fields, changes: delivery.changes });
  }

  openIssue(login: string, body: string | null, title = 'A request') {
    const issue = this.#open(login, title, body, 'issues');
    this.#emitOn(issue, 'opened', login);
    return issue;
  }

  /** An issue from before the product's first start, so that its opening is no Trigger. */
  oldIssue(login: string, body: string | null, title = 'A request') {
    const yesterday = this.now(86_400_000);
    return Object.assign(this.#open(login, title, body, 'issues'), {
      created_at: yesterday,
      updated_at: yesterday,
    }) as Json;
  }

  /** `fork` is the repository that holds `head`, if this one does not. Set `pull.conflicts` to make a conflict. */
  openPull(
    login: string,
    { head, base = this.git.defaultBranch, title = 'A change', body = null, draft = false, fork }: Json,
  ) {
    const issue = this.#open(login, title, body, 'pull');
    issue.pull = { head, base, draft, fork, merged_at: null, conflicts: false, additions: 1 };
    this.#syncPull(issue);
    this.#emitOn(issue, 'opened', login);
    return issue;
  }

  #syncPull(issue: Json) {
    const { head, fork } = issue.pull;
    const sha = (fork ?? this).git.sha(head);
    if (!sha || sha === issue.pull.sha || issue.state !== 'open') return false;
    if (fork) this.git.run('fetch', fork.git.bare, `refs/heads/${head}`);
    this.git.setRef(`pull/${issue.number}/head`, sha);
    issue.pull.sha = sha;
    issue.updated_at = this.now();
    return true;
  }

  /** Moves refs/pull/N/head after a push, as GitHub does. */
  syncPullRefs() {
    for (const issue of this.pulls) if (this.#syncPull(issue)) this.#emitOn(issue, 'synchronize', this.hub.agent);
  }

  closeIssue(login: string, issue: Json, reason = 'completed') {
    const state_reason = issue.pull ? null : reason;
    Object.assign(issue, { state: 'closed', state_reason, closed_at: this.now(), closed_by: this.hub.user(login) });
    this.#record(login, issue, 'closed');
  }

  closePull(login: string, issue: Json, { merged }: { merged: boolean }) {
    this.#syncPull(issue);
    if (merged) {
      this.git.merge(issue.pull.base, issue.pull.sha);
      issue.pull.merged_at = this.now();
      this.#record(login, issue, 'merged', {}, null);
    }
    this.closeIssue(login, issue);
  }

  reopen(login: string, issue: Json) {
    Object.assign(issue, { state: 'open', state_reason: 'reopened', closed_at: null, closed_by: null });
    this.#record(login, issue, 'reopened');
  }

  assign(login: string, issue: Json, to = this.hub.agent) {
    const assignee = this.hub.user(to);
    issue.assignees = [...issue.assignees, assignee];
    this.#record(login, issue, 'assigned', { assignee, assigner: this.hub.user(login) });
  }

  label(login: string, issue: Json, name: string) {
    issue.labels = [...issue.labels, { name }];
    this.#record(login, issue, 'labeled', { label: { name } });
  }

  unlabel(login: string, issue: Json, name: string) {
    issue.labels = issue.labels.filter((label: Json) => label.name !== name);
    this.#record(login, issue, 'unlabeled', { label: { name } });
  }

  lock(login: string, issue: Json) {
    issue.locked = true;
    this.#record(login, issue, 'locked');
  }

  retitle(login: string, issue: Json, to: string) {
    const from = issue.title;
    issue.title = to;
    this.#record(login, issue, 'renamed', { rename: { from, to } }, { action: 'edited', changes: { title: { from } } });
  }

  changeBase(login: string, issue: Json, base: string) {
    const changes = { base: { ref: { from: issue.pull.base } } };
    issue.pull.base = base;
    this.#record(login, issue, 'base_ref_changed', {}, { action: 'edited', changes });
  }

  convertToDraft(login: string, issue: Json) {
    issue.pull.draft = true;
    this.#record(login, issue, 'convert_to_draft', {}, { action: 'converted_to_draft' });
  }

  dismissReview(login: string, issue: Json, review: Json, dismissal_message: string) {
    const dismissed_review = { review_id: review.id, state: review.state.toLowerCase(), dismissal_message };
    review.state = 'DISMISSED';
    this.#record(login, issue, 'review_dismissed', { dismissed_review }, null);
    const pull_request = this.pullJson(issue);
    this.emit('pull_request_review', 'dismissed', login, { review: { ...review, state: 'dismissed' }, pull_request });
  }

  deleteComment(login: string, issue: Json, comment: Json) {
    this.comments = this.comments.filter((other) => other !== comment);
    this.#commentCounts.set(issue.number, this.#commentCounts.get(issue.number)! - 1);
    this.emit('issue_comment', 'deleted', login, { issue: this.issueJson(issue), comment });
  }

  comment(login: string, issue: Json, body: string | null) {
    const comment: Json = { ...this.#authored(login, body, 'IC'), issue_url: issue.url };
    comment.url = `${this.#api}/issues/comments/${comment.id}`;
    comment.html_url = `${issue.html_url}#issuecomment-${comment.id}`;
    this.comments.push(comment);
    this.#commentCounts.set(issue.number, (this.#commentCounts.get(issue.number) ?? 0) + 1);
    issue.updated_at = this.now();
    this.emit('issue_comment', 'created', login, { issue: this.issueJson(issue), comment });
    return comment;
  }

  commentOnCommit(login: string, sha: string, body: string) {
    this.commitComments.push({
      ...this.#authored(login, body, 'CC'),
      commit_id: sha,
      html_url: `${this.#page}/commit/${sha}`,
    });
    return this.commitComments.at(-1)!;
  }

  #edit(item: Json, body: string, editor: string) {
    const changes = { body: { from: item.body } };
    this.hub.edits.set(item.node_id, { editor, at: this.now(), bodies: [body, item.body] });
    Object.assign(item, { body, updated_at: this.now() });
    return changes;
  }

  editComment(comment: Json, body: string, editor: string = comment.user.login) {
    const issue = this.issueJson(this.issues.find(({ url }) => url === comment.issue_url)!);
    this.emit('issue_comment', 'edited', editor, { issue, changes: this.#edit(comment, body, editor), comment });
  }

  editInline(issue: Json, comment: Json, body: string) {
    const fields = {
      changes: this.#edit(comment, body, comment.user.login),
      comment,
      pull_request: this.pullJson(issue),
    };
    this.emit('pull_request_review_comment', 'edited', comment.user.login, fields);
  }

  editIssue(issue: Json, body: string, editor: string = issue.user.login) {
    this.#emitOn(issue, 'edited', editor, { changes: this.#edit(issue, body, editor) });
  }

  /** Submits a review with inline comments, each { body, in_reply_to_id? }. */
  review(login: string, issue: Json, { state = 'COMMENTED', body = '', inline = [] }: Json) {
    const pull_request = this.pullJson(issue);
    const common = { commit_id: pull_request.head.sha, pull_request_url: pull_request.url };
    const { created_at, updated_at, ...authored } = this.#authored(login, body, 'PRR');
    const review: Json = {
      ...authored,
      ...common,
      state,
      submitted_at: created_at,
      html_url: `${issue.html_url}#pullrequestreview-${authored.id}`,
    };
    this.reviews.push(review);
    issue.updated_at = updated_at;
    const comments: Json[] = inline.map(({ body: text, ...rest }: Json) => {
      const place = { path: 'pricing.md', line: 1, original_line: 1, side: 'RIGHT', diff_hunk: '@@ -1 +1 @@' };
      const comment: Json = {
        ...this.#authored(login, text, 'PRRC'),
        ...common,
        ...place,
        pull_request_review_id: review.id,
        ...rest,
      };
      return {
        ...comment,
        url: `${this.#api}/pulls/comments/${comment.id}`,
        html_url: `${issue.html_url}#discussion_r${comment.id}`,
      };
    });
    this.reviewComments.push(...comments);
    this.emit('pull_request_review', 'submitted', login, {
      review: { ...review, state: state.toLowerCase(), body: body || null },
      pull_request,
    });
    for (const comment of comments)
      this.emit('pull_request_review_comment', 'created', login, { comment, pull_request });
    return { review, comments };
  }

  #headOf(target: Json | string) {
    return typeof target === 'string' ? { ref: target, sha: this.git.sha(target) } : this.pullJson(target).head;
  }

  /**
   * Finishes an Actions job on the head of a pull request or of a branch, or starts one if there is no conclusion.
   * This leaves the pull request's updated_at alone.
   */
  finishCheck(
    target: Json | string,
    { name = 'test', conclusion = null, log = '', app = 'github-actions', output = {}, workflow = name }: Json,
  ) {
    const [head, id] = [this.#headOf(target), this.hub.nextId()];
    const html_url = `${this.#page}/actions/runs/${id}/job/${id}`;
    const pull_requests = typeof target === 'string' ? [] : [{ number: target.number }];
    const result = {
      status: conclusion ? 'completed' : 'in_progress',
      conclusion,
      head_sha: head.sha,
      app: { slug: app },
      pull_requests,
    };
    const check_suite = {
      id,
      head_repository: { id: this.repository().id },
      workflow_id: this.hub.idOf(`workflow ${workflow}`),
      head_branch: head.ref,
      ...result,
    };
    const times = { started_at: this.now(), completed_at: conclusion && this.now() };
    const check_run: Json = { id, name, ...result, ...times, html_url, details_url: html_url, output, check_suite };
    this.checks.push({ check_run, log });
    if (conclusion) {
      this.emit('check_run', 'completed', `${app}[bot]`, { check_run });
      this.emit('check_suite', 'completed', `${app}[bot]`, { check_suite });
    }
    return check_run;
  }

  /** Ends a job that `finishCheck` started, or with no conclusion starts it again. */
  updateCheck(check_run: Json, conclusion: string | null) {
    const result = { status: conclusion ? 'completed' : 'in_progress', conclusion };
    Object.assign(check_run.check_suite, result);
    Object.assign(check_run, result, { completed_at: conclusion && this.now() });
    if (conclusion) this.emit('check_run', 'completed', `${check_run.app.slug}[bot]`, { check_run });
  }

  setStatus(target: Json | string, { context = 'ci/build', state, description = null }: Json) {
    const { ref, sha } = this.#headOf(target);
    const status = {
      id: this.hub.nextId(),
      sha,
      context,
      state,
      description,
      target_url: null,
      updated_at: this.now(),
    };
    this.statuses = [...this.statuses.filter((other) => other.sha !== sha || other.context !== context), status];
    this.emit('status', undefined, 'ci[bot]', { ...status, branches: [{ name: ref }] });
  }

  /** What the agent wrote on one issue or pull request. */
  agentComments(issue: Json) {
    const onIssue = (comment: Json) =>
      comment.issue_url === issue.url || comment.pull_request_url?.endsWith(`/pulls/${issue.number}`);
    return [...this.comments, ...this.reviewComments].filter(
      (comment) => comment.user?.login === this.hub.agent && onIssue(comment),
    );
  }

  emit(event: string, action: string | undefined, login: string, fields: Json) {
    if (!this.hub.webhook) return;
    this.hub.send(event, { action, ...fields, repository: this.repository(), sender: this.hub.user(login) });
  }
}
