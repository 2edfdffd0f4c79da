/* Only main calls these two functions, so they need no bodies. */
void hal_read_accelerometer(void *, int);
void hal_report(int);

#define HAL_LED(on) ((void)0)
