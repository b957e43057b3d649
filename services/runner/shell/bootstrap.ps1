# Runs the script that arrives on the keeper's pipe. The lines are joined with
# spaces into one argument, so each ends in ; or a brace, and none has a double quote.
[Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding = ENCODING;
$ProgressPreference = 'SilentlyContinue';
$muyu = [IO.StreamReader]::new([IO.Pipes.AnonymousPipeClientStream]::new('In', $env:SCRIPT_FROM_MUYU));
$env:SCRIPT_FROM_MUYU = $null;
$muyuScript = $muyu.ReadToEnd();
$muyu.Dispose();
# Without its last byte, the script was cut short.
if ($muyuScript[-1] -ne [char]0) { exit 1 };
$muyuScript = $muyuScript.TrimEnd([char]0);
try { $null = [scriptblock]::Create($muyuScript) }
catch { [Console]::Error.WriteLine($_.Exception.InnerException.Message); exit 1 };
# As in bash, the last statement decides the exit code.
$muyuOK = $true;
. ([scriptblock]::Create($muyuScript + [char]10 + [char]10 + '$muyuOK = $?')) | Out-Default;
if ($muyuOK) { exit 0 };
if ($LASTEXITCODE) { exit $LASTEXITCODE };
# Windows PowerShell takes a program's redirected stderr for a failure.
if ($Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 };
exit 1
