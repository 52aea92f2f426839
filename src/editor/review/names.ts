import * as vscode from 'vscode';

export const SNAPSHOT_SCHEME = 'muster-snapshot';

/** In the workspace's state: whether the next window has anything to bring back. */
export const AWAITS_REVIEW = 'review.awaits';

/** In the workspace's state: the comments that have not been sent. */
export const UNSENT_COMMENTS = 'review.comments';

export const rulesSetting = (): unknown => vscode.workspace.getConfiguration('muster').get('rules');
