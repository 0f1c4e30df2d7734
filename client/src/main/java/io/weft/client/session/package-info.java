/**
 * The provider: sessions, sends, deliveries and transactions, as blocking calls on an engine. Their
 * state is guarded by their connection's one lock. May use {@code io} and {@code engine}.
 */
@Internal
@NullMarked
package io.weft.client.session;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
