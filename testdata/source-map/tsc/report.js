"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.formatRow = exports.accountNames = void 0;
exports.balanceOf = balanceOf;
function balanceOf(ledger, account) {
    let balance = 0;
    for (const entry of ledger.entries) {
        if (entry.account === account) {
            balance += entry.cents;
        }
    }
    return balance;
}
const accountNames = (entries) => [...new Set(entries.map(entry => entry.account))];
exports.accountNames = accountNames;
const formatRow = function (account, share) {
    let text = account;
    for (let i = 0; i < 3000; i++)
        text = (text + share.toFixed(3)).slice(-40);
    return text;
};
exports.formatRow = formatRow;
//# sourceMappingURL=report.js.map