/**
 * The classic API: connections, sessions, producers and consumers. Their state is guarded by their
 * connection's one lock. May use the provider's other internal packages, and core.
 */
@Internal
@NullMarked
package io.weft.jms.session;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
