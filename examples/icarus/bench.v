// Reads +input=FILE, and writes each layer to +out=FOLDER.
module bench;
  reg clk = 0;
  always #1 clk = !clk;

  reg [7:0] samples[0:15];
  reg [8*16-1:0] x;
  wire [8*8-1:0] hidden;
  wire [8*3-1:0] scores;
  wire hidden_done, scores_done;

  dense #(16, 8, 8, 1, "hidden_weights.hex") first (clk, 1'b1, x, hidden, hidden_done);
  dense #(8, 3, 7, 0, "scores_weights.hex") second (clk, hidden_done, hidden, scores, scores_done);

  string path, out;
  integer i, file;

  task dump(input string name, input [63:0] values, input integer count);
    file = $fopen({out, "/", name, ".hex"});
    for (i = 0; i < count; i++) $fdisplay(file, "%h", values[8*i+:8]);
    $fclose(file);
  endtask

  initial begin
    if (!$value$plusargs("input=%s", path) || !$value$plusargs("out=%s", out))
      $fatal(1, "Give +input=FILE and +out=FOLDER.");
    $readmemh(path, samples);
    for (i = 0; i < 16; i++) x[8*i+:8] = samples[i];
    wait (scores_done) #1;
    dump("hidden", hidden, 8);
    dump("scores", scores, 3);
    $finish;
  end
endmodule
