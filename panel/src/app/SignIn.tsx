import { useState } from 'react';
import { Notice } from '../controls/Feedback';
import { Card, Form } from '../controls/Layout';
import { useAction } from './api';
import { t } from './language';

export function SignIn() {
  const [token, setToken] = useState('');
  const signIn = useAction(async () => sessionStorage.setItem('token', token.trim()));
  return (
    <main className="sign-in">
      <h1>Superagent</h1>
      <Card>
        <Form className="stack padded" onSubmit={signIn.mutate}>
          <label className="stack tight">
            <strong>{t('API token', 'API 令牌')}</strong>
            <input type="password" required pattern="[ -~]+" value={token} onChange={(e) => setToken(e.target.value)} />
          </label>
          <p className="quiet">
            {t(
              'The value of SUPERAGENT_API_TOKEN. This tab keeps it until it is closed.',
              '即 SUPERAGENT_API_TOKEN 的值，仅保存到此标签页关闭为止。',
            )}
          </p>
          {signIn.isSuccess && <Notice tone="bad">{t('That token was refused.', '该令牌被拒绝。')}</Notice>}
          <button className="primary">{t('Sign in', '登录')}</button>
        </Form>
      </Card>
    </main>
  );
}
