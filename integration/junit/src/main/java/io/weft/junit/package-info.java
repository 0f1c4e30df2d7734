/** For an application's own tests. */
@NullMarked
package io.weft.junit;

import org.jspecify.annotations.NullMarked;
