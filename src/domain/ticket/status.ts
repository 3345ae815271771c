export interface ShownStatus {
  messageId: string;
}
