import { LimitError, RetryableError } from '../../domain/errors.js';
import { ModelError, OPERATOR_CODES } from '../../ports/model-api.js';

/** A request that was not sent, because a budget is spent. Its message is posted to people. */
export class OverBudget extends LimitError {}

/** The provider is up, but the model took too long or gave no valid answer. */
export class NoAnswer extends RetryableError {}

export function isOperatorCode(code: string | undefined): boolean {
  return OPERATOR_CODES.some((each) => each === code);
}

/** Whether no request can succeed until an operator mends the key, the balance, or the model's name, address or price. */
export function needsOperator(error: unknown): boolean {
  return error instanceof ModelError && isOperatorCode(error.code);
}

export function isTooLong(error: unknown): error is ModelError {
  return error instanceof ModelError && error.code === 'tooLong';
}
