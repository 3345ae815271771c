import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { formatBullet } from '../../../src/domain/lessons/lesson.js';
import { lessonBudgetBytes, selectLessons } from '../../../src/domain/lessons/relevance.js';

const numbered = (texts) => texts.map((text, index) => ({ id: index + 1, text }));
const bytesOf = (lessons) => Buffer.byteLength(lessons.map(formatBullet).join(''));

/** 999 different lessons, all newer than the one that a test puts first. */
function crowd(things, deeds, places, sentence) {
  return things.flatMap((a) => deeds.flatMap((b) => places.map((c) => sentence(a, b, c)))).slice(0, 999);
}

const ENGLISH = crowd(
  'query route migration component error flag metric job secret test'.split(' '),
  'name document review log validate cache retry version lint measure'.split(' '),
  'billing search account admin checkout email export report upload onboarding'.split(' '),
  (thing, deed, place) => `Always ${deed} each new ${thing} that the ${place} page shows to the user.`,
);
const CHINESE = crowd(
  '查询 路由 迁移 组件 错误 开关 指标 任务 密钥 测试'.split(' '),
  '命名 注释 评审 记录 校验 缓存 重试 归档 检查 度量'.split(' '),
  '账单 搜索 账户 管理 结算 邮件 导出 报表 上传 引导'.split(' '),
  (thing, deed, place) => `${place}页面上显示的每个新${thing}都要${deed}。`,
);

test.each([
  ['Format dates with formatDate, never a new library.', ENGLISH, 'Show the due date of each invoice to the user'],
  ['Use formatDate from src/time.ts.', ENGLISH, 'The DATES of invoices are wrong'],
  ['日期一律用 formatDate 格式化，不要引入新的库。', CHINESE, '在发票页面上显示到期日期'],
])('among 1,000 lessons, “%s” comes first for a Ticket about dates, within the share', (text, others, subject) => {
  const lessons = numbered([text, ...others]);
  const share = lessonBudgetBytes(128_000);
  const given = selectLessons(lessons, subject, share);
  expect(lessons).toHaveLength(1000);
  expect(given[0].text).toBe(text);
  expect(bytesOf(given)).toBeLessThanOrEqual(share);
  expect(selectLessons(lessons, 'Rename the logo', share)[0].id).toBe(1000);
});

test('the lesson about dates still gets in when the request shares many words with the others', () => {
  const lessons = numbered(['Format dates with formatDate, never a new library.', ...ENGLISH]);
  const subject = 'On the billing page and the account page, show each user the date of the export report';
  expect(selectLessons(lessons, subject, lessonBudgetBytes(128_000))).toContain(lessons[0]);
});

test.each([
  ['formatting', 'format'],
  ['libraries', 'library'],
  ['classes', 'class'],
  ['ＡＰＩ', 'api'],
  ['user_id', 'userId'],
  ['Größe', 'größe'],
])('%s meets %s', (written, asked) => {
  expect(selectLessons(numbered([`Mind ${written}.`, 'Mind nothing.']), asked, 1000)[0].id).toBe(1);
});

test('any lessons stay within the share, and all are given when they fit', () => {
  const texts = fc.array(fc.string({ unit: 'grapheme', maxLength: 40 }), { maxLength: 30 });
  const property = fc.property(texts, fc.string(), fc.nat(2000), (all, subject, share) => {
    const lessons = numbered(all);
    const given = selectLessons(lessons, subject, share);
    expect(bytesOf(given)).toBeLessThanOrEqual(share);
    expect(new Set(given).size).toBe(given.length);
    expect(given.length === lessons.length).toBe(bytesOf(lessons) <= share);
  });
  fc.assert(property, { seed: 10 });
});
