/**
 * The {@link io.weft.client.Provider} and its channels: all that the Jakarta Messaging classes know
 * of a client. Every method does its own locking and waiting. May use core.
 */
@Internal
@NullMarked
package io.weft.client;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
