/**
 * The threads of a connection: who drives its engine, and how callers wait. May use {@code engine},
 * {@code error} and core.
 */
@Internal
@NullMarked
package io.weft.jms.client;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
