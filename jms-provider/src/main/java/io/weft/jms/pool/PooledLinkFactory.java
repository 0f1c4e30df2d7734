package io.weft.jms.pool;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.session.JmsConnection;
import jakarta.jms.JMSException;
import org.apache.commons.pool2.BaseKeyedPooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;

/** How Commons Pool opens, checks and closes connections. Any thread may call. */
final class PooledLinkFactory extends BaseKeyedPooledObjectFactory<PoolKey, PooledLink> {
  private final WeftConnectionFactory factory;

  PooledLinkFactory(WeftConnectionFactory factory) {
    this.factory = factory;
  }

  @Override
  public PooledLink create(PoolKey key) throws JMSException {
    return new PooledLink((JmsConnection) key.connect(factory));
  }

  @Override
  public PooledObject<PooledLink> wrap(PooledLink pooledLink) {
    return new DefaultPooledObject<>(pooledLink);
  }

  @Override
  public boolean validateObject(PoolKey key, PooledObject<PooledLink> pooled) {
    return pooled.getObject().lender.canLend();
  }

  @Override
  public void destroyObject(PoolKey key, PooledObject<PooledLink> pooled) {
    pooled.getObject().lender.close();
  }
}
