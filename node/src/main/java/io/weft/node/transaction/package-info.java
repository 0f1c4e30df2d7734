/** Local and XA transactions. May use {@code destination} and the packages that it may use. */
@Internal
@NullMarked
package io.weft.node.transaction;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
