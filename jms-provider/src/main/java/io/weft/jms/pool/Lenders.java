package io.weft.jms.pool;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.session.JmsConnection;
import jakarta.jms.JMSException;
import org.apache.commons.pool2.BaseKeyedPooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;

/** How Commons Pool opens, checks and closes connections. Any thread may call. */
final class Lenders extends BaseKeyedPooledObjectFactory<Login, Lender> {
  private final WeftConnectionFactory factory;

  Lenders(WeftConnectionFactory factory) {
    this.factory = factory;
  }

  @Override
  public Lender create(Login login) throws JMSException {
    return new Lender((JmsConnection) login.connect(factory));
  }

  @Override
  public PooledObject<Lender> wrap(Lender lender) {
    return new DefaultPooledObject<>(lender);
  }

  @Override
  public boolean validateObject(Login login, PooledObject<Lender> pooled) {
    return pooled.getObject().canLend();
  }

  @Override
  public void destroyObject(Login login, PooledObject<Lender> pooled) throws JMSException {
    // Its last borrower has been told of any messages that this may lose.
    pooled.getObject().owner.client().close();
  }
}
