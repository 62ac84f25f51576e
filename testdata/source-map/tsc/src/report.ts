import { Entry, Ledger } from "./ledger";

export function balanceOf(ledger: Ledger, account: string): number {
  let balance = 0;
  for (const entry of ledger.entries) {
    if (entry.account === account) {
      balance += entry.cents;
    }
  }
  return balance;
}

export const accountNames = (entries: Entry[]): string[] =>
  [...new Set(entries.map(entry => entry.account))];

export const formatRow = function (account: string, share: number): string {
  let text = account;
  for (let i = 0; i < 3000; i++) text = (text + share.toFixed(3)).slice(-40);
  return text;
};
